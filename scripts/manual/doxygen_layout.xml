<doxygenlayout version="1.0">
  <navindex>
    <tab type="mainpage" visible="no" title=""/>
    <tab type="user" url="../../index.html" title="Manual"/>
    <tab type="user" url="../index.html" title="Names by header"/>
    <tab type="classlist" visible="yes" title="Classes" intro="These are the public classes and structs."/>
    <tab type="namespacelist" visible="yes" title="Namespaces" intro="These hold the functions."/>
    <tab type="filelist" visible="yes" title="Headers" intro="These are the public headers."/>
  </navindex>
</doxygenlayout>
